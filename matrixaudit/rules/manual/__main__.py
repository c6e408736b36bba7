from matrixaudit.rules.manual import page

print(page(), end="")
