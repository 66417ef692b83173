"""The embedding models, and the vectors that they make."""

import os

# numpy reads this as it loads. Our products are small, and OpenBLAS's threads would spin beside the model's.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
