"""``python -m motivic``."""

from motivic.cli import main

if __name__ == "__main__":
    main()
