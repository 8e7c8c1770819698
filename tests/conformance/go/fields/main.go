// Command fields prints the field table of the KubeRay release that it is built against. It walks
// the Go types and the CRDs in the folder that it is given side by side, and fails where they part.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	gvk "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/apis/ray/v1alpha1"
)

// object is a piece of an OpenAPI schema, or of the table.
type object = map[string]any

type crd struct {
	Spec struct {
		Names    struct{ Kind string }
		Versions []struct {
			Name   string
			Served bool
			Schema struct{ OpenAPIV3Schema object }
		}
	}
}

// table holds the fields of each struct, by the struct's name and the field's.
type table map[string]map[string]object

// opaque are the structs that are not encoded field by field.
var opaque = map[string]string{"Quantity": "quantity", "IntOrString": "intOrString", "Time": "time", "FieldsV1": "any"}

// copied are the keywords that go into the table as they are.
var copied = []string{"default", "enum", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems"}

// understood are the other keywords. One that is in neither list would be a check that we skip.
var understood = []string{
	"type", "format", "description", "properties", "required", "items", "additionalProperties", "anyOf",
	"x-kubernetes-int-or-string", "x-kubernetes-map-type", "x-kubernetes-list-type",
	"x-kubernetes-list-map-keys", "x-kubernetes-validations",
}

func main() {
	scheme := runtime.NewScheme()
	must(0, rayv1.AddToScheme(scheme))
	must(0, v1alpha1.AddToScheme(scheme))
	types := table{}
	for _, file := range must(filepath.Glob(filepath.Join(os.Args[1], "*.yaml"))) {
		var definition crd
		must(0, yaml.Unmarshal(must(os.ReadFile(file)), &definition))
		for _, version := range definition.Spec.Versions {
			if version.Served {
				kind := gvk.GroupVersionKind{Group: "ray.io", Version: version.Name, Kind: definition.Spec.Names.Kind}
				types.shape(reflect.TypeOf(must(scheme.New(kind))), withOwnRoot(version.Schema.OpenAPIV3Schema))
			}
		}
	}
	must(0, json.NewEncoder(os.Stdout).Encode(types))
}

// withOwnRoot leaves out the status, and the schema of the metadata, which the API server reads by its Go type.
func withOwnRoot(root object) object {
	properties := root["properties"].(object)
	delete(properties, "status")
	properties["metadata"] = object(nil)
	return root
}

// shape describes a value of a Go type. Without a schema it goes by the type alone.
func (t table) shape(goType reflect.Type, schema object) object {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	shape := constraints(schema)
	inner := func(keyword string) object {
		below, _ := schema[keyword].(object)
		return t.shape(goType.Elem(), below)
	}
	switch kind := goType.Kind(); {
	case opaque[goType.Name()] != "":
		shape["type"] = opaque[goType.Name()]
	case kind == reflect.Struct:
		shape["type"] = t.record(goType, schema)
	case kind == reflect.Slice:
		shape["type"], shape["of"] = "list", inner("items")
	case kind == reflect.Map:
		shape["type"], shape["of"] = "map", inner("additionalProperties")
	default:
		shape["type"] = kind.String()
	}
	return shape
}

func constraints(schema object) object {
	found := object{}
	for keyword, value := range schema {
		if slices.Contains(copied, keyword) {
			found[keyword] = value
		} else if !slices.Contains(understood, keyword) {
			log.Fatalf("the CRDs use the keyword %s, which the field tables cannot express", keyword)
		}
	}
	switch schema["x-kubernetes-list-type"] {
	case "map":
		found["uniqueBy"] = schema["x-kubernetes-list-map-keys"]
	case "set":
		found["uniqueBy"] = []string{}
	}
	if validations, ok := schema["x-kubernetes-validations"].([]any); ok {
		var rules []any
		for _, validation := range validations {
			rules = append(rules, validation.(object)["rule"])
		}
		found["cel"] = rules
	}
	return found
}

// record adds a struct to the table and returns its name there.
func (t table) record(goType reflect.Type, schema object) string {
	name := goType.Name()
	if version := path.Base(goType.PkgPath()); version != "v1" {
		name = version + "." + name
	} else if name == "ObjectMeta" && schema != nil {
		name = "EmbeddedMeta"
	}
	fields := t.fields(goType, schema)
	if properties, ok := schema["properties"].(object); ok && len(properties) != len(fields) {
		log.Fatalf("%s has the fields %v in Go, and others in its CRD", name, slices.Sorted(maps.Keys(fields)))
	}
	if before, seen := t[name]; seen && fmt.Sprint(before) != fmt.Sprint(fields) {
		log.Fatalf("%s has two schemas:\n%v\n%v", name, before, fields)
	}
	t[name] = fields
	return name
}

func (t table) fields(goType reflect.Type, schema object) map[string]object {
	properties, _ := schema["properties"].(object)
	required, _ := schema["required"].([]any)
	fields := map[string]object{}
	for index := range goType.NumField() {
		member := goType.Field(index)
		name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
		if member.Anonymous && name == "" {
			maps.Copy(fields, t.fields(member.Type, schema))
			continue
		}
		property, listed := properties[name].(object)
		if schema != nil && !listed {
			continue
		}
		field := t.shape(member.Type, property)
		if slices.Contains(required, any(name)) {
			field["required"] = true
		}
		if zero := zeroValue(member.Type, options); zero != "" {
			field["zero"] = zero
		}
		fields[name] = field
	}
	return fields
}

// zeroValue says what encoding does with a field's zero value, unless it drops it.
func zeroValue(goType reflect.Type, options string) string {
	switch {
	case goType.Kind() == reflect.Pointer:
		return "kept"
	case strings.Contains(options, "omitzero"):
		return ""
	case goType.Kind() == reflect.Struct || !strings.Contains(options, "omitempty"):
		return "written"
	default:
		return ""
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
