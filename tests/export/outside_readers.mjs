// Reads GLB and BVH files with other people's software. Takes JSON jobs on stdin, and prints a JSON result for each.
import { readFileSync } from "node:fs";
import process from "node:process";
import { TextDecoder } from "node:util";

import { validateBytes } from "gltf-validator";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

async function complaints(bytes) {
  const report = await validateBytes(bytes);
  return report.issues.messages.filter((message) => message.severity <= 1); // errors and warnings
}

function worldVertices(scene) {
  const points = [];
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    for (let index = 0; mesh.isMesh && index < mesh.geometry.attributes.position.count; index++) {
      points.push(mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray());
    }
  });
  return points;
}

// A moment is [clip name, seconds], or null for the rest pose. `measure` is called with the scene at each.
function play(scene, animations, moments, measure) {
  const mixer = new AnimationMixer(scene);
  return moments.map((moment) => {
    mixer.stopAllAction();
    if (moment) {
      const action = mixer.clipAction(animations.find((clip) => clip.name === moment[0]));
      action.clampWhenFinished = true;
      action.setLoop(LoopOnce).play();
      mixer.setTime(moment[1]);
    }
    return measure(scene);
  });
}

function jointPositions(root) {
  const positions = {};
  root.traverse((bone) => {
    positions[bone.name] = bone.getWorldPosition(new Vector3()).toArray();
  });
  return positions;
}

function meshesByName(scene) {
  const meshes = {};
  scene.traverse((mesh) => {
    if (mesh.isMesh) {
      const bones = mesh.skeleton?.bones.map((bone) => bone.name) ?? [];
      meshes[mesh.name] = { morphs: Object.keys(mesh.morphTargetDictionary ?? {}), bones };
    }
  });
  return meshes;
}

async function readGlb(bytes, moments) {
  const loader = new GLTFLoader().register(() => ({ name: "no images", loadTexture: async () => new Texture() }));
  const { scene, animations } = await loader.parseAsync(bytes.buffer, "");
  return {
    complaints: await complaints(bytes),
    vertices: play(scene, animations, moments, worldVertices),
    meshes: meshesByName(scene),
    animations: animations.map((clip) => clip.name),
  };
}

function readBvh(bytes, moments) {
  const { skeleton, clip } = new BVHLoader().parse(new TextDecoder().decode(bytes));
  return { joints: play(skeleton.bones[0], [clip], moments, jointPositions) };
}

const results = [];
for (const { path, moments } of JSON.parse(readFileSync(0, "utf8"))) {
  results.push(await (path.endsWith(".bvh") ? readBvh : readGlb)(new Uint8Array(readFileSync(path)), moments));
}
process.stdout.write(JSON.stringify(results));
