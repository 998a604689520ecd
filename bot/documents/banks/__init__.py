"""Reads a bank's file of any format, tables and PDFs too, as statements that add up."""
