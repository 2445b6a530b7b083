package web

import "hearth/engine/hot"

func readGlobal(string) (hot.Source, error) { return hot.Source{}, nil }
