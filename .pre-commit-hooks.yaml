- id: leakworth-audit
  name: leakworth audit
  description: Fail when a train/test split leaks. Name the table and its columns under `args`.
  entry: leakworth audit
  language: python
  pass_filenames: false
  files: \.(csv|tsv|data|gz|parquet|xlsx)$
