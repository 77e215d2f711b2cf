"""Physical robots as kernels: following a move, safety, and simulated bases. Metres and seconds."""
