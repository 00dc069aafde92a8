"""The report's sections: functions from an analysis to blocks, which `document.SECTIONS` orders."""
