import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest


@pytest.fixture(params=["threads", "processes", pytest.param("dask", marks=pytest.mark.slow)])
def executor(request):
    if request.param == "dask":
        import distributed

        local = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        }
        with (
            distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
            cluster.get_client() as client,
        ):
            yield client.get_executor()
    else:
        spawning = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
        with (ThreadPoolExecutor if request.param == "threads" else spawning)(2) as pool:
            yield pool
