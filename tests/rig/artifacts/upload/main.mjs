import fs from 'node:fs';
import path from 'node:path';

// A runner copies each action's folder, so the client lies elsewhere and is named by its path.
const { DefaultArtifactClient } = await import(process.env.RIG_ARTIFACT_CLIENT);
const input = (name) => process.env[`INPUT_${name.toUpperCase()}`].trim();

const isFolder = (name) => fs.existsSync(name) && fs.statSync(name).isDirectory();
const isWanted = (name) => input('include-hidden-files') === 'true' || !path.basename(name).startsWith('.');

function filesAt(name) {
  if (!fs.existsSync(name) || !isWanted(name)) return [];
  if (!isFolder(name)) return [name];
  return fs.readdirSync(name).flatMap((child) => filesAt(path.join(name, child)));
}

// As in the real action, the artifact's root is the deepest folder that holds every named path.
function commonFolder(names) {
  let folder = isFolder(names[0]) ? names[0] : path.dirname(names[0]);
  while (names.some((name) => path.relative(folder, name).startsWith('..'))) {
    folder = path.dirname(folder);
  }
  return folder;
}

const named = input('path').split('\n').map((line) => path.resolve(line.trim()));
const files = named.flatMap(filesAt);

if (files.length) {
  await new DefaultArtifactClient().uploadArtifact(input('name'), files, commonFolder(named));
} else if (input('if-no-files-found') !== 'ignore') {
  const fails = input('if-no-files-found') === 'error';
  console.log(`::${fails ? 'error' : 'warning'}::No files were found at ${named.join(', ')}`);
  process.exitCode = Number(fails);
}
