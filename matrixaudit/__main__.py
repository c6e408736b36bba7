from matrixaudit.cli import main

main()
