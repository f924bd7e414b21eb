from ccsm_tui.server.daemon import main

main()
