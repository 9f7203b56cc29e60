"""Colour maps, as tables of 256 colours. The common ones are built in, and need no matplotlib."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, U8, check_shape
from morphpose._base.colors import Color, rgba_of, rgba_of_color
from morphpose._base.messages import unknown

ColorMap = str | Sequence[Color] | Callable[[F64], ArrayLike]

LEVELS = 256
# Evenly spaced sRGB samples of each map. Viridis, plasma, inferno and magma are by Smith, van der Walt and
# Firing; cividis by Nuñez, Anderton and Renslow; turbo by Mikhailov; coolwarm by Moreland; and RdBu, Reds and
# Blues by Brewer.
STOPS = {
    "viridis": (
        "440154 470d60 48186a 482374 472d7b 453681 424086 3f4989 3b528b 375a8d 33638d "
        "2f6a8e 2c728e 297a8e 26818e 23898e 21908c 1f988b 1f9f88 21a685 28ae80 31b57b "
        "3ebc74 4cc26c 5dc963 6ece58 82d34c 96d83f abdc32 c0df24 d5e21a eae51a fde725"
    ),
    "plasma": (
        "0d0887 1b068d 260591 2f0596 38049a 41049d 4903a0 5102a3 5901a5 6100a7 6900a8 "
        "7100a8 7801a8 8004a8 8707a6 8e0ca4 9511a1 9c179e a21d9a a82296 ae2892 b42e8d "
        "ba3388 bf3984 c43e7f c9447a cd4a76 d24f71 d6556d da5b69 de6164 e26660 e66c5c "
        "e97257 ed7953 f07f4f f3854b f58c46 f79342 f99a3e fba139 fca835 fdaf31 feb72d "
        "febe2a fdc627 fcce25 fbd724 f8df25 f6e826 f3f027 f0f921"
    ),
    "inferno": (
        "000004 040312 0b0724 150b37 210c4a 2e0a5a 3c0965 4a0c6b 57106d 63146e 70196e "
        "7d1e6d 89226a 962766 a32b61 af315c bb3755 c63e4d d14644 db4f3b e35932 eb6528 "
        "f1711e f67f14 f98d0a fb9c06 fcab0f fbba1f f9ca32 f5d949 f2e865 f3f586 fcffa4"
    ),
    "magma": (
        "000004 030311 0a0822 130d33 1d1146 28115a 36106a 430f76 50127c 5d177f 691c81 "
        "762181 822681 8f2a81 9c2e7f a9327d b63779 c33b75 cf4170 db486a e65163 ee5c5e "
        "f5695c f9785d fb8761 fd9668 fea571 feb47b fec387 fed194 fde0a2 fceeb0 fcfdbf"
    ),
    "cividis": (
        "00224e 002656 002a5f 002d68 003070 083370 163770 203a6f 273e6e 2e416d 34456c "
        "3a486c 3f4c6c 444f6c 49536c 4e566c 535a6d 575d6d 5c616e 60646f 656870 696b71 "
        "6d6f72 727274 767676 7a7a78 7e7d78 838179 888578 8d8878 928c78 969077 9b9476 "
        "a09875 a59c74 aaa073 afa471 b5a86f baac6d bfb06b c4b468 c9b965 cfbd62 d4c15f "
        "dac65b dfca57 e5cf52 ead34c f0d846 f6dd3f fce236 fee838"
    ),
    "turbo": (
        "30123b 392a73 4040a1 4456c7 466be3 467ff6 4293ff 37a7fa 29bbec 1dcdd8 18dcc3 "
        "1ee8b0 31f299 4cf97e 6bfd64 8aff4d a3fd3c b8f735 cced34 dee037 edd03a f8c03a "
        "fdae35 fe982c fb8022 f56817 ec520f e04009 d23105 c02302 ac1701 950d01 7a0403"
    ),
    "coolwarm": (
        "3b4cc0 445acc 4d68d7 5775e1 6282ea 6c8ef1 779af7 82a5fb 8db0fe 98b9ff a3c2fe "
        "aec9fc b8d0f9 c2d5f4 ccd9ee d5dbe6 dddddd e5d8d1 ecd3c5 f1ccb9 f4c4ad f7bba0 "
        "f7b194 f7a687 f49a7b f18d6f ec7f63 e57058 de604d d55042 cb3e38 c0282f b40426"
    ),
    "RdBu": "67001f b2182b d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3 2166ac 053061",
    "Reds": "fff5f0 fee0d2 fcbba1 fc9272 fb6a4a ef3b2c cb181d a50f15 67000d",
    "Blues": "f7fbff deebf7 c6dbef 9ecae1 6baed6 4292c6 2171b5 08519c 08306b",
    "gray": "000000 ffffff",
}


def color_table(cmap: ColorMap) -> U8:
    """The RGB colours (256, 3) of a map's name, a list of colours, or a function from 0–1 to colours."""
    at = np.linspace(0, 1, LEVELS)
    if isinstance(cmap, str):
        stops = _named_stops(cmap, at)
    elif callable(cmap):
        stops = rgba_of(cmap(at), "cmap's result")
        check_shape(stops, "cmap's result", LEVELS, 4)
    elif np.iterable(cmap) and len(cmap) > 1:
        stops = np.array([rgba_of_color(color, "a colour of cmap") for color in cmap])
    else:
        raise TypeError(f"cmap must be a name, two or more colours, or a function, not {cmap!r}")
    channels = [np.interp(at, np.linspace(0, 1, len(stops)), channel) for channel in stops.T[:3]]
    return np.asarray(np.rint(255 * np.column_stack(channels)), np.uint8)


def _named_stops(name: str, at: F64) -> F64:
    if (forward := name.removesuffix("_r")) in STOPS:
        stops = np.frombuffer(bytes.fromhex(STOPS[forward]), np.uint8).reshape(-1, 3) / 255
        return stops if name == forward else stops[::-1]
    others: Mapping[str, Callable[[F64], ArrayLike]] = {}
    with suppress(ImportError):
        from matplotlib import colormaps as others
    if name not in others:
        hint = "" if others else ". With matplotlib installed, its maps can be named too"
        raise ValueError(unknown("colour map", name, [*STOPS, *others]) + hint)
    return np.asarray(others[name](at), np.float64)
