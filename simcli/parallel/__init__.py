"""Running independent pieces of a job on threads or on a Dask cluster."""
