"""The review page: what `review` finds in a change, shown with the templates of `site` in one file."""
