<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="repprof" tests="6" failures="1" errors="1" skipped="1">
  <testsuite name="repprof" tests="6" failures="1" errors="1" skipped="1">
    <testcase classname="struct: Item" name="Item: max_size" file="Source/Bag.h" line="12">
      <failure message="It reached 25 B; the limit is 20 B.">It reached 25 B; the limit is 20 B.&#xA;Rule: struct: Item (budget.yaml:4)&#xA;Worst: c2 at 00:18, frame 812&#xA;Most to blame:&#xA;Label (Source/Bag.h:14): 96 bits, new</failure>
    </testcase>
    <testcase classname="rpc: Gone" name="Gone: max_call_rate" file="budget.yaml" line="6">
      <error message="Nothing matches Gone.">Nothing matches Gone.&#xA;Rule: rpc: Gone (budget.yaml:6)</error>
    </testcase>
    <testcase classname="class: Hero" name="Hero: max_mean_rate" file="budget.yaml" line="8">
      <system-out>warning: It reached 9 kB/s.&#xA;Rule: class: Hero (budget.yaml:8)</system-out>
    </testcase>
    <testcase classname="budget" name="c1: max_mean_rate" file="budget.yaml"></testcase>
    <testcase classname="budget" name="c2: max_mean_rate" file="budget.yaml"></testcase>
    <testcase classname="budget" name="Maybe: max_size" file="budget.yaml">
      <skipped message="Nothing matches.">Nothing matches.</skipped>
    </testcase>
    <system-out>Checked match.pcap against budget.yaml. Over budget: 1 of 6 checks failed.</system-out>
  </testsuite>
</testsuites>
