<?xml version="1.0" encoding="UTF-8"?>
<cell_like_psystem version="1.0" model="membrane_division">
  <init_config>
    <membrane label="1"><multiset><object name="start"/></multiset>
      <membrane label="2"><multiset><object name="load" multiplicity="2"/></multiset>
      </membrane>
    </membrane>
  </init_config>
  <rules>
    <rule>
      <left_hand_rule><multiset><object name="start"/></multiset><outer_membrane label="2"></outer_membrane></left_hand_rule>
      <right_hand_rule><outer_membrane label="2" charge="+1"><multiset><object name="split"/></multiset></outer_membrane></right_hand_rule>
    </rule>
    <rule>
      <left_hand_rule><outer_membrane label="2" charge="+1"><multiset><object name="split"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><outer_membrane label="2" charge="-1"><multiset><object name="left"/></multiset></outer_membrane><second_outer_membrane label="2"><multiset><object name="right"/></multiset></second_outer_membrane></right_hand_rule>
    </rule>
    <rule>
      <left_hand_rule><outer_membrane label="2" charge="-1"><multiset><object name="left"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><outer_membrane label="2" charge="-1"><multiset><object name="burst"/></multiset></outer_membrane></right_hand_rule>
    </rule>
    <rule>
      <left_hand_rule><outer_membrane label="2" charge="-1"><multiset><object name="load"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><outer_membrane label="2" charge="-1"><multiset><object name="load{1}" multiplicity="3"/></multiset></outer_membrane></right_hand_rule>
    </rule>
    <rule dissolves="true">
      <left_hand_rule><outer_membrane label="2" charge="-1"><multiset><object name="burst"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><multiset><object name="ash"/></multiset><outer_membrane label="2" charge="-1"></outer_membrane></right_hand_rule>
    </rule>
    <rule>
      <left_hand_rule><outer_membrane label="2"><multiset><object name="right"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><multiset><object name="signal"/></multiset><outer_membrane label="2" charge="+1"></outer_membrane></right_hand_rule>
    </rule>
    <rule>
      <left_hand_rule><outer_membrane label="1"><multiset><object name="signal"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><outer_membrane label="1"><multiset><object name="wait"/></multiset></outer_membrane></right_hand_rule>
    </rule>
    <rule>
      <left_hand_rule><outer_membrane label="1"><multiset><object name="wait"/></multiset></outer_membrane></left_hand_rule>
      <right_hand_rule><multiset><object name="yes"/></multiset><outer_membrane label="1" charge="+1"></outer_membrane></right_hand_rule>
    </rule>
  </rules>
</cell_like_psystem>
