from ringmill.cli import main

main()
