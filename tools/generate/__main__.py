from generate import generated_files
from ghbench.files import write_atomically

for path, text in generated_files().items():
    write_atomically(path, text)
