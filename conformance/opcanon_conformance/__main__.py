from opcanon_conformance.cli import main

main()
