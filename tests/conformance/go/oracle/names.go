package main

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/util/rand"
)

// randomSuffix is how rayward writes five random characters.
const randomSuffix = "xxxxx"

// randomSeed makes the suffixes that KubeRay draws known beforehand.
const randomSeed = 1

// settled returns the objects that were sent, with rayward's spelling for the parts of names that vary.
func (w *world) settled() []json.RawMessage {
	var pairs, ticks []string
	rand.Seed(randomSeed)
	for range 2 * mostObjects {
		pairs = append(pairs, "-"+rand.String(len(randomSuffix)), "-"+randomSuffix)
	}
	for _, child := range w.resources[1:] {
		name := child.key.Name
		stem := name[:strings.LastIndex(name, "-")+1]
		suffix, mask := name[len(stem):], randomSuffix
		if len(suffix) != len(mask) { // the tick of a RayCronJob
			mask = strings.Repeat("0", len(suffix))
			ticks = append(ticks, suffix, mask)
		}
		for kept := len(suffix) - 1; kept > 0; kept-- { // a long Pod name cuts through the suffix
			pairs = append(pairs, stem+suffix[:kept]+"-", stem+mask[:kept]+"-")
		}
	}
	random, clock, objects := strings.NewReplacer(pairs...), strings.NewReplacer(ticks...), []json.RawMessage{}
	for _, object := range w.sent {
		objects = append(objects, json.RawMessage(clock.Replace(random.Replace(string(object)))))
	}
	return objects
}
