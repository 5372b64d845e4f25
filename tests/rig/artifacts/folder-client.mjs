// @actions/artifact's client over a plain folder, for Runner.Worker, which has no artifact server.
import fs from 'node:fs';
import path from 'node:path';

const store = process.env.RIG_ARTIFACTS;
fs.mkdirSync(store, { recursive: true });

export class DefaultArtifactClient {
  uploadArtifact(name, files, root) {
    const inside = files.map((file) => path.relative(root, file));
    if (/[\\/]/.test(name) || [name, ...inside].some((text) => /[":<>|*?\r\n]/.test(text))) {
      throw new Error(`GitHub refuses a character in ${name} or in ${inside.join(', ')}`);
    }
    fs.mkdirSync(path.join(store, name)); // throws if the name is taken, as GitHub does
    for (const file of inside) fs.cpSync(path.join(root, file), path.join(store, name, file));
  }

  listArtifacts() {
    return { artifacts: fs.readdirSync(store).map((name) => ({ id: name, name })) };
  }

  downloadArtifact(id, options) {
    fs.cpSync(path.join(store, id), options.path, { recursive: true });
  }
}
