// Reads GLB files with other people's software. Takes JSON jobs on stdin, and prints a JSON result for each.
import { readFileSync } from "node:fs";
import process from "node:process";

import { validateBytes } from "gltf-validator";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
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

// A moment is [clip name, seconds], or null for the rest pose.
async function play(bytes, moments) {
  const loader = new GLTFLoader().register(() => ({ name: "no images", loadTexture: async () => new Texture() }));
  const { scene, animations } = await loader.parseAsync(bytes.buffer, "");
  const mixer = new AnimationMixer(scene);
  return moments.map((moment) => {
    mixer.stopAllAction();
    if (moment) {
      const action = mixer.clipAction(animations.find((clip) => clip.name === moment[0]));
      action.clampWhenFinished = true;
      action.setLoop(LoopOnce).play();
      mixer.setTime(moment[1]);
    }
    return worldVertices(scene);
  });
}

const results = [];
for (const { path, moments } of JSON.parse(readFileSync(0, "utf8"))) {
  const bytes = new Uint8Array(readFileSync(path));
  results.push({ complaints: await complaints(bytes), vertices: await play(bytes, moments) });
}
process.stdout.write(JSON.stringify(results));
