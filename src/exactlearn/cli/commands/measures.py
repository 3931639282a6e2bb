def command() -> None:
    """List every measure, with its parameters. Those in square brackets may be left out."""
    from exactlearn.measures import registry

    forms = [form for name in registry.names() for form in registry.forms(name)]
    width = max(len(form.usage()) for form in forms)
    for form in forms:
        print(f"{form.usage():{width}}  {form.summary}")
