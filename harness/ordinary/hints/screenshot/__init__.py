"""Screenshots of GNOME Mines: picture -> grid -> measured tiles -> symbols."""
