"""What a run needs of the machine: the cache folder, worker processes and a progress bar."""
