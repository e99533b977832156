from psrviz.cli import main

main()
