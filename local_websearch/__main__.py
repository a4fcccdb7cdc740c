from local_websearch.cli import main

main()
