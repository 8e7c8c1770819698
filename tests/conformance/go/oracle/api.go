package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
)

// mostRemembered bounds the memory that remembered dry runs take.
const mostRemembered = 4096

var rayKind = regexp.MustCompile(`(?i)^Ray(Cluster|Job|Service|CronJob)$`)

// api is the real API server.
type api struct {
	client client.Client
	// dryRuns are the objects that it has accepted, by the hash of what was sent. Most Pods are sent many times.
	dryRuns map[[sha256.Size]byte][]byte
}

func newAPI(connection client.Client) *api {
	return &api{client: connection, dryRuns: map[[sha256.Size]byte][]byte{}}
}

// apply returns the Ray resources in a text as the operator would get them.
func (a *api) apply(ctx context.Context, text, namespace string) ([]*unstructured.Unstructured, error) {
	resources, err := read(text)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources {
		// A namespace of the wrong type is left for the API server to refuse.
		if own, _, err := unstructured.NestedFieldNoCopy(resource.Object, "metadata", "namespace"); err == nil && (own == nil || own == "") {
			resource.SetNamespace(cmp.Or(namespace, "default"))
		}
		resource.SetResourceVersion("") // which `kubectl apply` takes, though `create` does not
		isGenerated := resource.GetName() == ""
		if err := a.store(ctx, resource); err != nil {
			return nil, refusal(err)
		}
		if name := resource.GetName(); isGenerated {
			resource.SetName(name[:len(name)-len(randomSuffix)] + randomSuffix)
		}
	}
	return resources, nil
}

// read decodes a text with the library that kubectl uses.
func read(text string) (resources []*unstructured.Unstructured, err error) {
	keep := func(object runtime.Object) error {
		if resource := object.(*unstructured.Unstructured); rayKind.MatchString(resource.GetKind()) {
			resources = append(resources, resource)
		}
		return nil
	}
	for decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff")), 4096); ; {
		var raw runtime.RawExtension
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return resources, nil
		} else if err != nil {
			return nil, err
		}
		var document unstructured.Unstructured
		switch {
		case document.UnmarshalJSON(raw.Raw) != nil: // an empty document, or one that is no Kubernetes object
		case document.IsList():
			must(0, document.EachListItem(keep))
		default:
			must(0, keep(&document))
		}
	}
}

// store puts a resource through validation and defaults. An older version gains v1's defaults only on
// its way through storage, so that one is really stored, read back and deleted.
func (a *api) store(ctx context.Context, resource *unstructured.Unstructured) error {
	options := []client.CreateOption{client.FieldValidation("Strict")}
	isNewest := resource.GetAPIVersion() == rayv1.GroupVersion.String()
	if isNewest {
		options = append(options, client.DryRunAll)
	}
	create := func() error { return a.client.Create(ctx, resource, options...) }
	// Another oracle may be holding the name for a moment.
	err := retry.OnError(wait.Backoff{Steps: 1000, Duration: 50 * time.Millisecond}, apierrors.IsAlreadyExists, create)
	if err != nil || isNewest {
		return err
	}
	written := resource.DeepCopy()
	resource.SetAPIVersion(rayv1.GroupVersion.String())
	must(0, a.client.Get(ctx, client.ObjectKeyFromObject(resource), resource))
	resource.SetResourceVersion("")
	must(0, a.client.Patch(ctx, written, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
	return a.client.Delete(ctx, written)
}

// dryRun asks whether an object could be created, and gives it the API server's defaults.
func (a *api) dryRun(ctx context.Context, object client.Object, sent []byte) error {
	key := sha256.Sum256(sent)
	if stored, seen := a.dryRuns[key]; seen {
		return json.Unmarshal(stored, object)
	}
	if err := a.client.Create(ctx, object, client.DryRunAll); err != nil {
		return refusal(err)
	}
	object.SetManagedFields(nil)
	if len(a.dryRuns) == mostRemembered {
		clear(a.dryRuns)
	}
	a.dryRuns[key] = must(json.Marshal(object))
	return nil
}

// refusal returns an error that is about the object. One that is about the server is no verdict.
func refusal(err error) error {
	var network net.Error
	if errors.As(err, &network) || apierrors.IsTimeout(err) || apierrors.IsTooManyRequests(err) || apierrors.IsUnauthorized(err) {
		log.Fatal(err)
	}
	return err
}
