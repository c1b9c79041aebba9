"""The Bayesian Interchange Format, as bnlearn, pgmpy, pyAgrum and JavaBayes write it."""
