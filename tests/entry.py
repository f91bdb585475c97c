"""AppTest runs a script, and app.py only defines one."""

from app import main

# AppTest leaves this file as the main module, which each process spawned later imports again.
if __name__ == "__main__":
    main()
