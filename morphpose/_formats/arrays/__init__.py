"""NumPy's files: the motions of AMASS and HumanML3D, and the NPZ that `export` writes."""

from morphpose._base.errors import FormatError, LimitError
from morphpose._base.messages import listed
from morphpose._formats.arrays.exported import exported_asset
from morphpose._formats.arrays.members import Members, opened_members
from morphpose._formats.arrays.smpl_motion import amass_asset, humanml3d_asset, is_amass, is_humanml3d
from morphpose._formats.common.source import Source
from morphpose._geometry.asset import Asset

KNOWN = (
    "morphpose reads an .npy of HumanML3D's positions (T, 22, 3) or features (T, 263); an .npz of AMASS, "
    "with poses (T, 66, 72, 156 or 165), trans (T, 3) and mocap_framerate; and an .npz that it exported. "
    "Pass other arrays to Pose.with_rotations, motion.from_positions or Model.from_arrays"
)


def read(source: Source) -> Asset:
    with opened_members(source.path) as members:
        try:
            return _asset(source, members)
        except (ValueError, TypeError) as error:  # from the checks of the arrays' contents
            if isinstance(error, FormatError | LimitError):
                raise
            raise FormatError(str(error)) from error


def _asset(source: Source, members: Members) -> Asset:
    if "" in members:
        if not is_humanml3d(members.shape("")):
            raise FormatError(f"the array has shape {members.shape('')}; {KNOWN}")
        return humanml3d_asset(members.numbers(""), source.path.stem)
    if "parents" in members and "skin_weights" in members:
        return exported_asset(source, members)
    if "poses" not in members:
        raise FormatError(f"the file holds {listed(members.names)}; {KNOWN}")
    if not is_amass(members.shape("poses")):
        raise FormatError(f"poses has shape {members.shape('poses')}; {KNOWN}")
    return amass_asset(source, members)
