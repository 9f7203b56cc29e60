"""Writing one textured mesh as COLLADA 1.4, Y-up and in metres."""

from pathlib import Path

import numpy as np

from morphpose._base.arrays import F64, unit
from morphpose.samples._make.modelling import Mesh

DOCUMENT = """\
<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
  <asset>
    <contributor><authoring_tool>morphpose</authoring_tool></contributor>
    <created>2000-01-01T00:00:00Z</created>
    <modified>2000-01-01T00:00:00Z</modified>
    <unit name="meter" meter="1"/>
    <up_axis>Y_UP</up_axis>
  </asset>
  <library_images>
    <image id="image"><init_from>{name}.tga</init_from></image>
  </library_images>
  <library_effects>
    <effect id="effect">
      <profile_COMMON>
        <newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
        <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
        <technique sid="common">
          <lambert><diffuse><texture texture="sampler" texcoord="UV"/></diffuse></lambert>
        </technique>
      </profile_COMMON>
    </effect>
  </library_effects>
  <library_materials>
    <material id="material" name="{name}"><instance_effect url="#effect"/></material>
  </library_materials>
  <library_geometries>
    <geometry id="mesh" name="{name}">
      <mesh>
{sources}
        <vertices id="vertices"><input semantic="POSITION" source="#positions"/></vertices>
        <triangles material="paint" count="{count}">
          <input semantic="VERTEX" source="#vertices" offset="0"/>
          <input semantic="NORMAL" source="#normals" offset="1"/>
          <input semantic="TEXCOORD" source="#uvs" offset="2" set="0"/>
          <p>{corners}</p>
        </triangles>
      </mesh>
    </geometry>
  </library_geometries>
  <library_visual_scenes>
    <visual_scene id="scene">
      <node id="{name}" name="{name}">
        <instance_geometry url="#mesh">
          <bind_material>
            <technique_common>
              <instance_material symbol="paint" target="#material">
                <bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="0"/>
              </instance_material>
            </technique_common>
          </bind_material>
        </instance_geometry>
      </node>
    </visual_scene>
  </library_visual_scenes>
  <scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
"""

SOURCE = """\
        <source id="{name}">
          <float_array id="{name}-array" count="{size}">{numbers}</float_array>
          <technique_common>
            <accessor source="#{name}-array" count="{count}" stride="{stride}">
              {params}
            </accessor>
          </technique_common>
        </source>"""


def write(path: Path, name: str, mesh: Mesh, *, smooth: bool) -> None:
    """Write `mesh` as the node `name`, with the texture `name`.tga."""
    a, b, c = mesh.positions[mesh.faces.T]
    normals = np.cross(b - a, c - a)
    normal_faces = mesh.faces if smooth else np.arange(mesh.faces.size).reshape(-1, 3) // 3
    if smooth:
        sums = np.zeros_like(mesh.positions)
        np.add.at(sums, mesh.faces, unit(normals)[:, None])
        normals = sums
    sources = [
        _source("positions", mesh.positions, "XYZ"),
        _source("normals", unit(normals), "XYZ"),
        _source("uvs", mesh.uvs, "ST"),
    ]
    corners = " ".join(map(str, np.dstack([mesh.faces, normal_faces, mesh.uv_faces]).ravel()))
    text = DOCUMENT.format(name=name, sources="\n".join(sources), count=len(mesh.faces), corners=corners)
    path.write_text(text, encoding="ascii", newline="\n")


def _source(name: str, rows: F64, columns: str) -> str:
    return SOURCE.format(
        name=name,
        size=rows.size,
        numbers=" ".join(f"{round(value, 5):zg}" for value in rows.ravel().tolist()),
        count=len(rows),
        stride=len(columns),
        params="".join(f'<param name="{column}" type="float"/>' for column in columns),
    )
