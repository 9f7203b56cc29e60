import sys

from morphpose._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
