"""Which glTF extensions are read, ignored, or passed through to exports."""

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
VRM = ("VRMC_vrm", "VRM")  # versions 1.0 and 0.x
VRM_ANIMATION = "VRMC_vrm_animation"
IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu")
VISIBILITY = "KHR_node_visibility"

# These are converted to ordinary nodes, tracks and vertices, so exports don't need them.
CONVERTED = {"EXT_mesh_gpu_instancing", "KHR_animation_pointer", "KHR_mesh_quantization", DRACO, *MESHOPT}
READ = {*IMAGE_EXTENSIONS, "KHR_texture_transform", VISIBILITY}
# Prefixes of the extensions for lighting and metadata. Most aren't drawn, and none deserves a warning.
IGNORABLE_PREFIXES = ("KHR_materials_", "KHR_lights_", "EXT_lights_", "KHR_xmp", "VRMC_materials_")


def is_supported(name: str) -> bool:
    return (
        name in CONVERTED
        or name in READ
        or name in (*VRM, VRM_ANIMATION)
        or name.startswith(IGNORABLE_PREFIXES)
    )


def can_pass_through(name: str) -> bool:
    """Whether an export can copy the extension.

    Others may hold indices, which would be wrong in a new file.
    """
    if name.startswith("KHR_materials_"):
        return name != "KHR_materials_variants"
    return name in READ or name in ("KHR_lights_punctual", "KHR_xmp_json_ld")
