import subprocess
import sys

# The tables are filled in a loop over `range`, which is slowed here so that the threads surely meet in it.
FIRST_USE_ON_MANY_THREADS = """
import time
from concurrent.futures import ThreadPoolExecutor
import mdurl._encode
from engramory_desktop.store.pointers import find_pointers

mdurl._encode.range = lambda count: (time.sleep(0.001 * (count == 128)) or at for at in range(count))
with ThreadPoolExecutor(4) as threads:
    for found in threads.map(find_pointers, ["- [Tea](tea.md)"] * 4):
        print(*(pointer.target for pointer in found))
"""


def test_threads_that_read_their_first_index_at_once_all_find_its_pointers():
    ran = subprocess.run([sys.executable, "-c", FIRST_USE_ON_MANY_THREADS], capture_output=True, text=True)
    assert (ran.stdout.split(), ran.stderr) == (["tea.md"] * 4, "")
