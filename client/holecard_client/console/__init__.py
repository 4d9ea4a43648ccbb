"""The console. Nothing in here is public: its interface is the `holecard` command.

Imports run down this list and never up, except that a feature's `commands.py` drives the
controller, and that a table shows its tournament's ranking:

    startup/      signing in, running a server, and the exit status
    displays/     the full screen and the plain console, which take keys and show the features
    commands/     all the slash commands, gathered from the features
    catalogue     how a command is declared, found and completed
    controller    passes what the client hears to the features and the display
    coach/        hints, corrections, the count and your record
    tournament/   its form, room, ranking and pages
    pages         things to read: the rules, the standings, past hands
    lobby/        the list of tables, and the form that sets one up
    solo/         the bankroll, and a dealer who waits for you
    table/        one table, as it is told and drawn
    draw/         what every screen is made of
    input/        the line being typed, and what it means
    text/         widths and wrapping, and the game's words
    local_files   what is kept between runs
"""
