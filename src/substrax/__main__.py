from substrax.cli import main

raise SystemExit(main())
