#!/bin/bash
# Renders an orbit of a model on every GPU of the allocation:  sbatch film.sbatch MODEL [RENDER OPTIONS]
#SBATCH --job-name=sortlast
#SBATCH --nodes=4
#SBATCH --gres=gpu:4
#SBATCH --time=01:00:00
#SBATCH --requeue

# No srun here: sortlast runs once, on the first node, and starts a worker for each GPU itself.
# If time runs out, submit the job again, and --resume carries on from the frames that were finished.
mkdir -p frames
exec sortlast render --frames 360 --orbit 1 --out 'frames/%04d.png' --resume "$@"
