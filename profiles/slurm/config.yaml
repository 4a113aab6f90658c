# Needs `pip install ".[slurm]"`, and a folder and a Python environment that the nodes share.
executor: slurm
jobs: 50
cores: 16  # the most that one job may ask for
latency-wait: 60
