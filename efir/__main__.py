from efir.cli import main

main()
