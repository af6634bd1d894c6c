"""The Go functions with which an exported program prints each cell's final expression."""

from string import Template

from .namespace import ProgramNamespace

# A notebook may declare any name, so this code uses no predeclared one, and each $name is allocated.
_DEFINITIONS = Template("""\
// $printResult prints the value of the latest cell's final expression.
var $printResult func()

func $showResult(values ...interface{}) {
	var line $strings.Builder
	$printResult = func() { $fmt.Println(line.String()) }
	for i, value := range values {
		if i > 0 {
			line.WriteString(", ")
		}
		verb := "%v"
		if v := $reflect.ValueOf(value); v.Kind() == $reflect.String {
			verb = "%q"
			switch value.(type) {
			case $fmt.Stringer, $fmt.Formatter:
				verb = "%v"
			}
			if errorType := $reflect.TypeOf($fmt.Errorf).Out(0); v.Type().Implements(errorType) {
				verb = "%v"
			}
		}
		$fmt.Fprintf(&line, verb, value)
	}
}

// $showResultWithError leaves out the last value, an error, if it is nil.
func $showResultWithError(values ...interface{}) {
	if last := $reflect.ValueOf(values).Len() - 1; !$reflect.ValueOf(values[last]).IsValid() {
		values = values[:last]
	}
	$showResult(values...)
}""")


class ResultHelpers:
    """Allocates the helpers' names on first use, so that a program without results has no helpers."""

    def __init__(self, namespace: ProgramNamespace) -> None:
        self._namespace = namespace
        self._names: dict[str, str] = {}

    def get_name(self, placeholder: str) -> str:
        """Return the program's name for the helper that the template calls `placeholder`."""
        if placeholder not in self._names:
            self._names[placeholder] = self._namespace.allocate_name(placeholder)
        return self._names[placeholder]

    def format_definitions(self) -> str:
        """Return the source of the helpers, or "" if none has been used."""
        if not self._names:
            return ""
        names = {name: self.get_name(name) for name in ("printResult", "showResult", "showResultWithError")}
        for path in ("fmt", "reflect", "strings"):
            names[path] = self._namespace.import_under_free_name(path, path, "the results")
        return _DEFINITIONS.substitute(names)
