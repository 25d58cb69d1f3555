"""Gaps between groups with other things held equal: least squares for amounts, and a logit for decisions.

The fits work from blocked cross-products, because an audit needs several and must take no longer than statsmodels
takes over one. The tests hold them to statsmodels' figures.
"""
