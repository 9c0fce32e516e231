"""The warehouse file or memory: transactions, migrations and view installation."""
