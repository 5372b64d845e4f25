// Prints what GitHub's own parser finds wrong with the named workflows and action.yml files.
import fs from 'node:fs';
import { NoOperationTraceWriter, parseWorkflow } from '@actions/workflow-parser';
import { parseAction } from '@actions/workflow-parser/actions/action-parser';

for (const name of process.argv.slice(2)) {
  const parse = name.endsWith('action.yml') ? parseAction : parseWorkflow;
  const file = { name, content: fs.readFileSync(name, 'utf8') };
  for (const error of parse(file, new NoOperationTraceWriter()).context.errors.getErrors()) {
    console.log(error.message);
    process.exitCode = 1;
  }
}
