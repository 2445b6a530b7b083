package views

// icons holds each icon's name and its strokes, in a box of 16 by 16.
var icons = [][2]string{
	{"alert", "M8 2.2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1"},
	{"arrow", "M3 8h10M9 4l4 4-4 4"},
	{"check", "M3 8.5l3.2 3.2L13 4.5"},
	{"create", "M8 3v10M3 8h10"},
	{"cross", "M4 4l8 8M12 4l-8 8"},
	{"delete", "M4 4l8 8M12 4l-8 8"},
	{"dot", "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7"},
	{"download", "M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10"},
	{"flask", "M6 2h4M6.5 2v4.5L3 12.5a1 1 0 0 0 .9 1.5h8.2a1 1 0 0 0 .9-1.5L9.5 6.5V2M4.7 10h6.6"},
	{"keep", "M3 8h10"},
	{"lock", "M4 7.5h8v6H4zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5"},
	{"minus", "M3 8h10"},
	{"more", "M3 7.6v.8M8 7.6v.8M13 7.6v.8"},
	{"open", "M6.5 3.5h-3v9h9v-3M9 2.5h4.5V7M13.5 2.5l-6 6"},
	{"pause", "M5.5 3.5v9M10.5 3.5v9"},
	{"play", "M5 3.2v9.6L12.5 8z"},
	{"replace", "M2.5 5.5h11l-3-3M13.5 10.5h-11l3 3"},
	{"spin", "M8 2.5A5.5 5.5 0 1 1 2.5 8"},
	{"theme", "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h4.5M8 8h6M8 11h4.5"},
	{"undo", "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7"},
	{"update", "M8 13V3M4 7l4-4 4 4"},
	{"upload", "M8 11V3M4.5 6 8 2.5 11.5 6M3 13.5h10"},
}
