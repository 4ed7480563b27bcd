package config

import (
	"reflect"
)

// Keys returns every key of the file, dotted, with a description of its values.
func Keys() map[string]string {
	descriptions := map[reflect.Type]string{
		reflect.TypeFor[string]():   `text in "double quotes"`,
		reflect.TypeFor[[]string](): `a list such as ["one", "two"]`,
		reflect.TypeFor[bool]():     "true or false, without quotes",
		reflect.TypeFor[int]():      "a whole number, without quotes",
		reflect.TypeFor[int64]():    "a whole number, without quotes",
		reflect.TypeFor[Duration](): `a duration such as "30m", "12h" or "30d"`,
		reflect.TypeFor[Zone]():     `a zone such as "Asia/Shanghai"`,
	}
	keys := map[string]string{}
	for top := range reflect.TypeFor[Config]().Fields() {
		name := top.Tag.Get("toml")
		if name == "-" {
			continue
		}
		if description, isValue := descriptions[top.Type]; isValue {
			keys[name] = description
			continue
		}
		section := top.Type // any other type is a section, or a list of them
		if section.Kind() == reflect.Slice {
			section = section.Elem()
		}
		for field := range section.Fields() {
			keys[name+"."+field.Tag.Get("toml")] = descriptions[field.Type]
		}
	}
	return keys
}
