"""Writes small LAS and LAZ files with laspy into the folder that is named."""

import sys

import laspy
import numpy as np

COUNT = 60_000
FEET = 'PROJCS["plane",GEOGCS["earth",UNIT["degree",0.0174]],UNIT["foot",0.3048,AUTHORITY["EPSG","9002"]]]'


def write(name: str, point_format: int, count: int = COUNT, colour_step: int = 257, stride: int = 1) -> None:
    header = laspy.LasHeader(point_format=point_format, version="1.4" if point_format > 3 else "1.2")
    header.scales = np.array([0.001, 0.001, 0.01])
    header.offsets = np.array([500_000.0, 5_400_000.0, 100.0])
    if point_format % 2:
        header.add_extra_dim(laspy.ExtraBytesParams("echo", "i2"))
    if point_format == 6:
        header.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(FEET))
    cloud = laspy.LasData(header)
    at = np.arange(count)
    cloud.X, cloud.Y, cloud.Z = at * stride, at % 250, -(at % 7)
    cloud.intensity = 1000 + at % 100
    cloud.withheld = at % 1000 == 1
    if "red" in cloud.point_format.dimension_names:
        cloud.red, cloud.green, cloud.blue = (at % modulus * colour_step for modulus in (256, 100, 3))
    for extension in ("las", "laz"):
        cloud.write(f"{sys.argv[1]}/{name}.{extension}")


for number in range(11):
    write(f"format{number}", number)
    write(f"small{number}", number, count=40)
write("bytes", 2, colour_step=1)
write("shifted", 2, colour_step=256)
write("black", 2, colour_step=0)
write("vast", 2, stride=30_001)
