"""The console. Nothing in here is public: its interface is the `holecard` command.

Imports run down this list and never up:

    startup/      flags, signing in, running a server, and the exit status
    displays/     the full screen and the plain console, which take keys and show the model
    commands/     the slash commands
    controller    passes what the client hears to the model and the display
    pages         things to read: the rules, the standings, past hands
    draw/         the model as lines of styled text
    model/        the table, the lobby and the form, as the player sees them
    input/        the line being typed, and what it means
    text/         widths and wrapping, and the game's words
    local_files   what is kept between runs
"""
