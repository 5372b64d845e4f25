import path from 'node:path';

// A runner copies each action's folder, so the client lies elsewhere and is named by its path.
const { DefaultArtifactClient } = await import(process.env.RIG_ARTIFACT_CLIENT);
const input = (name) => process.env[`INPUT_${name.toUpperCase()}`].trim();

const literal = (text) => text.replace(/\W/g, '\\$&');
const pattern = new RegExp(`^${input('pattern').split('*').map(literal).join('.*')}$`);

const client = new DefaultArtifactClient();
const { artifacts } = await client.listArtifacts({ latest: true });
const wanted = artifacts.filter(({ name }) => pattern.test(name));

// The real action also leaves out the artifact's own folder when exactly one matches.
const flat = input('merge-multiple') === 'true' || wanted.length === 1;
for (const { id, name } of wanted) {
  await client.downloadArtifact(id, { path: path.join(input('path'), flat ? '' : name) });
}
