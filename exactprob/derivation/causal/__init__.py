"""The rules for terms with an intervention in them. No other rule is applied to those."""
