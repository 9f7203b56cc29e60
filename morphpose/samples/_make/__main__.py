from pathlib import Path

from morphpose.samples._make import write_all

if __name__ == "__main__":
    write_all(Path(__file__).parent.with_name("data"))
