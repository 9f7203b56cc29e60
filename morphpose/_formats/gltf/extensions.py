"""What becomes of each extension of glTF."""

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
VRM = ("VRMC_vrm", "VRM")  # versions 1.0 and 0.x
IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu")
VISIBILITY = "KHR_node_visibility"

# These become ordinary nodes, tracks and vertices, so an export has no need of them.
ABSORBED = {"EXT_mesh_gpu_instancing", "KHR_animation_pointer", "KHR_mesh_quantization", DRACO, *MESHOPT}
READ = {*IMAGE_EXTENSIONS, "KHR_texture_transform", VISIBILITY}
# Lighting and metadata. Most of it isn't drawn, and no picture is wrong without it.
HARMLESS = ("KHR_materials_", "KHR_lights_", "EXT_lights_", "KHR_xmp", "VRMC_materials_")


def is_supported(name: str) -> bool:
    return name in ABSORBED or name in READ or name in VRM or name.startswith(HARMLESS)


def is_carried(name: str) -> bool:
    """Whether an export can copy it. Any other may hold indices, which would mean something else there."""
    if name.startswith("KHR_materials_"):
        return name != "KHR_materials_variants"
    return name in READ or name in ("KHR_lights_punctual", "KHR_xmp_json_ld")
