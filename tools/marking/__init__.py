"""From a download of submissions to returned feedback. course/marking.md is the manual."""
