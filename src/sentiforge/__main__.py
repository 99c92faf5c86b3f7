from sentiforge.cli import main

main()
