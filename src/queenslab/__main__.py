from queenslab.cli import main

main()
